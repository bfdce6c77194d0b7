"""Routes for instructors and graders."""

from fastapi import APIRouter

from . import analytics, assignments, classes, students

router = APIRouter()
for _module in (classes, analytics, assignments, students):
    router.include_router(_module.router)
