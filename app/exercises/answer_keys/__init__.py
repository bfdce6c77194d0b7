"""Answer keys: each kind parses, grades and describes one form of answer.

Importing this package registers every kind, so that any stored problem can be loaded.
"""

from .base import register_answer_keys
from .candidates import CandidatesKey
from .codeword import CodewordKey
from .drawing import GraphDrawingKey
from .numbers import NumbersKey
from .order import EliminationOrderKey
from .pairs import PairsKey
from .selections import ChoiceKey, ConfigurationKey, OrderingKey, SubsetKey

register_answer_keys(
    CandidatesKey,
    ChoiceKey,
    CodewordKey,
    ConfigurationKey,
    EliminationOrderKey,
    GraphDrawingKey,
    NumbersKey,
    OrderingKey,
    PairsKey,
    SubsetKey,
)
