"""The tests, in folders that mirror the two packages, and the book, its site and stored files."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
