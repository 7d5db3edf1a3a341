"""Uploading a table, and looking one up by its id. Nothing here lists uploads."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, UploadFile

from steepest.errors import TooLargeError, located
from steepest.specs.datasets import Dataset, ReadingOverrides
from steepest.tables.reading import ReadOptions, read_table

router = APIRouter()


class Upload(ReadingOverrides):
    file: UploadFile


@router.post("/api/datasets", status_code=201)
async def upload_dataset(
    request: Request, upload: Annotated[Upload, Form(media_type="multipart/form-data")]
) -> Dataset:
    """Read a CSV, TSV, space-aligned or xlsx file and keep it."""
    lab = request.app.state.lab
    limits = lab.settings.limits
    options = ReadOptions(**upload.model_dump(exclude={"file"}))

    def read_and_keep() -> Dataset:
        if (upload.file.size or 0) > limits.max_upload_bytes:
            raise TooLargeError(
                f"The file is over the limit of {limits.max_upload_bytes:,} bytes. "
                "Upload fewer rows or columns.",
                "file",
            )
        table = read_table(
            upload.file.file.read(),
            options,
            max_rows=limits.max_rows,
            max_columns=limits.max_columns,
        )
        return Dataset.describe(lab.store.put(table), table)

    with located("body"):
        dataset: Dataset = await request.app.state.admission.run_heavy(read_and_keep)
    return dataset


@router.get("/api/datasets/{id}")
def get_dataset(request: Request, id: str) -> Dataset:
    """What the upload of this table replied."""
    with located("path"):
        return Dataset.describe(id, request.app.state.lab.store.get(id))
