"""The least that a FastAPI POST can be."""

from fastapi import FastAPI

app = FastAPI()


@app.get("/api/health")
@app.post("/api/runs")
async def nothing() -> None:
    return None
