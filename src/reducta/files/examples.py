"""Where the bundled examples are."""

from pathlib import Path


def folder() -> Path:
    """A wheel carries them inside the package; a checkout has them at its top."""
    package = Path(__file__).parent.parent
    bundled = package / "examples"
    return bundled if bundled.is_dir() else package.parent.parent / "examples"
