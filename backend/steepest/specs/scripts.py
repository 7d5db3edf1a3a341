"""An experiment as a stand-alone script."""

from steepest.specs.base import Reply


class DataFile(Reply):
    name: str
    """The script looks for this name in its own folder."""
    text: str
    """CSV with no header: the features, then the target."""


class ScriptReply(Reply):
    script: str
    """Python source that needs only NumPy."""
    data: DataFile | None
    """The rows, where there are too many to write into the script."""
