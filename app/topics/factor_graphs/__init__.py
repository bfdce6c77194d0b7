"""Factor graphs, Bayesian networks and Markov random fields."""

from ...models.file import FileModelSettings
from ...models.generated import (
    ChainModelSettings,
    GridModelSettings,
    RandomTreeModelSettings,
    RingModelSettings,
)
from ...models.networks import BayesianNetworkSettings, MarkovFieldSettings
from ...models.tables import TableModelSettings
from ..base import Topic
from .exercises.moralize import MoralizeExercise
from .exercises.partition import PartitionExercise
from .exercises.structure import DrawGraphExercise, PickNodesExercise
from .figures.graph import GraphFigure
from .figures.joint import JointFigure
from .figures.views import ViewsFigure
from .quantities import QUANTITIES

TOPIC = Topic(
    models=[
        TableModelSettings,
        ChainModelSettings,
        RingModelSettings,
        RandomTreeModelSettings,
        GridModelSettings,
        BayesianNetworkSettings,
        MarkovFieldSettings,
        FileModelSettings,
    ],
    blocks=[
        MoralizeExercise,
        PartitionExercise,
        DrawGraphExercise,
        PickNodesExercise,
        GraphFigure,
        JointFigure,
        ViewsFigure,
    ],
    quantities=QUANTITIES,
)
