"""What real servers stored, and other things that several tests need."""

import random
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "corpus" / "samples"
NAMES = sorted(path.stem for path in FOLDER.glob("*.datum"))


def sample(name):
    """Its datum, its chunks and its value."""
    chunks = [path.read_bytes() for path in sorted(FOLDER.glob(f"{name}.chunk*"))]
    return (FOLDER / f"{name}.datum").read_bytes(), chunks, (FOLDER / f"{name}.plain").read_bytes()


def prose(size, seed=1):
    generator = random.Random(seed)
    words = [generator.randbytes(generator.randint(1, 5)).hex() for _ in range(200)]
    return " ".join(generator.choices(words, k=size // 3)).encode()[:size]


def psql(script):
    return subprocess.check_output(["psql", "-XqAt", "-v", "ON_ERROR_STOP=1"], input=script,
                                   encoding="utf-8").splitlines()
