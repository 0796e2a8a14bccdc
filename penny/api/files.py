"""The files that she made."""

from fastapi import APIRouter

router = APIRouter()
