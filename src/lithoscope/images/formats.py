"""Which kinds of file hold photos, and which of them can be read."""

import warnings
from pathlib import Path

import pillow_heif
from PIL import Image

FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "AVIF", "HEIF", "GIF", "JPEG2000")
SUFFIXES = {
    *(".jpg", ".jpeg", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".webp"),
    *(".heic", ".heif", ".avif", ".gif", ".jp2"),
}
# Cameras' RAW files, and those of editors and microscopes. Many pass for a TIFF of their preview.
UNREAD = {
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dcr", ".dng", ".erf", ".fff", ".gpr", ".iiq", ".kdc", ".mef"),
    *(".mos", ".mrw", ".nef", ".nrw", ".orf", ".pef", ".raf", ".raw", ".rw2", ".rwl", ".sr2", ".srf", ".srw"),
    *(".x3f", ".psd", ".psb", ".xcf", ".jxl", ".jxr", ".exr", ".ecw", ".sid", ".tga", ".pcx", ".ppm", ".pgm"),
    *(".czi", ".zvi", ".nd2", ".lif", ".vsi"),
}
# Files that often hold photos, but that we do not look into.
ARCHIVES = {".zip", ".7z", ".rar", ".tar", ".tgz", ".gz", ".doc", ".docx", ".odt", ".ppt", ".pptx", ".odp"}

pillow_heif.register_heif_opener()
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)  # MAX_MEGAPIXELS is the guard
warnings.filterwarnings("ignore", module="PIL.TiffImagePlugin")  # about odd EXIF tags, which do no harm


def is_pdf(path: Path) -> bool:
    return path.suffix.lower() == ".pdf"


def is_tiff(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
