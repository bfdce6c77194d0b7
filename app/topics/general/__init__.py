"""Prose blocks, and exercises whose answers the author writes."""

from ..base import Topic
from .exercises.choice import ChoiceExercise
from .exercises.number import NumberExercise
from .prose import CommonMistake, Definition, EngineeringNote, Example, Takeaway, Term, Text, Theorem

TOPIC = Topic(
    blocks=[
        ChoiceExercise,
        NumberExercise,
        Text,
        Term,
        Definition,
        Theorem,
        Example,
        EngineeringNote,
        CommonMistake,
        Takeaway,
    ]
)
