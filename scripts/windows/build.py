"""Build dist/reducta-windows.zip, which holds Python and reducta. See docs/windows.md."""

import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from py_compile import PycInvalidationMode

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
CACHE = Path(os.environ.get("REDUCTA_BUILD_CACHE", ROOT / "build/windows")).resolve()
ZIP = ROOT / "dist/reducta-windows.zip"

# This Python compiles the bytecode, so the zip holds the same version.
VERSION = "{}.{}".format(*sys.version_info)
STEM = f"python{VERSION.replace('.', '')}"

PROGRAMS = [
    "python.exe",
    "python3*.dll",
    "ucrtbase.dll",
    "vcruntime140*.dll",
    "msvcp140*.dll",
    "DLLs/*.pyd",
    *(f"Library/bin/{it}*.dll" for it in ("ffi", "lib", "sqlite", "zlib", "zstd")),
]
UNUSED_PROGRAMS = ["*_test*", "xxlimited*", "_tkinter*", "_msi*"]
UNUSED_LIBRARY = [
    *("site-packages", "__pycache__", "test", "ensurepip", "venv", "distutils", "lib2to3"),
    *("idlelib", "tkinter", "turtle*", "msilib", "pydoc_data"),
]
UNUSED_IN_PACKAGES = [
    *("bin", "numpy/f2py", "numpy/_core/include", "*polars_runtime_32*"),
    *("**/tests", "**/*.lib", "**/*.pdb", "**/*.pxd", "numpy/**/*.pyi", "*/direct_url.json"),
]
UNUSED_CONDA_PACKAGES = {"pip", "setuptools", "wheel", "packaging", "tk", "ca-certificates"}


def run(*command):
    subprocess.run(command, check=True)


def windows_python():
    """conda-forge's build, which runs from any folder and brings the C runtime."""
    folder = CACHE / "python"
    if not (folder / f"{STEM}.dll").exists():
        options = ("-y", "-q", "-c", "conda-forge", "--platform", "win-64")
        run("micromamba", "create", *options, "-p", folder, f"python={VERSION}")
    return folder


def install(target, *requirements):
    """Windows wheels, of the versions that CI tests with."""
    run(
        *("uv", "pip", "install", "-q", "--system-certs", "-c", ROOT / "constraints.txt"),
        *("--python-platform", "x86_64-pc-windows-msvc", "--python", sys.executable),
        *("--only-binary", ":all:", "--link-mode", "copy", "--target", target, *requirements),
    )


def remove(folder, patterns):
    for pattern in patterns:
        for path in list(folder.glob(pattern)):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)


def add_python(source, target, scratch):
    target.mkdir(parents=True)
    for pattern in PROGRAMS:
        for file in source.glob(pattern):
            shutil.copy(file, target)
    remove(target, UNUSED_PROGRAMS)
    # The standard library goes in as one file, since Explorer unzips many small ones slowly.
    library = scratch / "Lib"
    shutil.copytree(source / "Lib", library, ignore=shutil.ignore_patterns(*UNUSED_LIBRARY))
    compile_all(library, legacy=True)
    pack(library, library.rglob("*.pyc"), target / f"{STEM}.zip", zipfile.ZIP_STORED)
    # With this file, Python ignores the registry and the settings of any other Python.
    (target / f"{STEM}._pth").write_text(f"{STEM}.zip\n.\npackages\n")


def add_packages(target, scratch):
    run("uv", "build", "-q", "--system-certs", "--wheel", "--out-dir", scratch, ROOT)
    # Polars' usual runtime needs AVX2, which many schools' Celerons and Pentiums lack.
    install(target, *scratch.glob("*.whl"), "polars[rtcompat]")
    remove(target, UNUSED_IN_PACKAGES)
    compile_all(target)


def compile_all(folder, legacy=False):
    """Unzipping changes the files' times, so the bytecode must not depend on them."""
    mode = PycInvalidationMode.UNCHECKED_HASH
    if not compileall.compile_dir(
        folder, quiet=1, legacy=legacy, stripdir=folder, invalidation_mode=mode
    ):
        sys.exit(f"{folder} does not compile")


def add_licences(source, packages, target):
    target.mkdir()
    for file in source.glob("conda-meta/*.json"):
        record = json.loads(file.read_bytes())
        texts = Path(record["extracted_package_dir"], "info/licenses")
        if record["name"] not in UNUSED_CONDA_PACKAGES:
            folder = target / f"{record['name']}-{record['version']}"
            folder.mkdir()
            (folder / "NAME-OF-LICENCE.txt").write_text(record["license"])
            if texts.exists():
                shutil.copytree(texts, folder, dirs_exist_ok=True)
    # A wheel's METADATA names its licence and authors, and the texts lie beside that.
    for info in packages.glob("*.dist-info"):
        others = shutil.ignore_patterns("RECORD", "WHEEL", "INSTALLER", "REQUESTED", "entry_*")
        shutil.copytree(info, target / f"{info.stem}-wheel", ignore=others)


def pack(folder, files, target, compression):
    with zipfile.ZipFile(target, "w", compression, strict_timestamps=False) as archive:
        for file in sorted(filter(Path.is_file, files)):
            archive.write(file, file.relative_to(folder))


def build(scratch):
    source, top = windows_python(), scratch / "zip"
    add_python(source, top / "python", scratch)
    add_packages(top / "python/packages", scratch)
    add_licences(source, top / "python/packages", top / "licences")
    for name in ("reducta.cmd", "README.txt"):
        (top / name).write_text((HERE / name).read_text("utf-8"), "utf-8", newline="\r\n")
    ZIP.parent.mkdir(exist_ok=True)
    pack(top, top.rglob("*"), ZIP, zipfile.ZIP_DEFLATED)
    print(f"{ZIP}: {ZIP.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        build(Path(temporary))
