"""The Kalman filter and smoother."""

from ..base import Topic
from .exercises.kalman_step import KalmanStepExercise
from .figures.tracker import TrackerFigure
from .models import StateSpaceModelSettings
from .quantities import QUANTITIES

TOPIC = Topic(
    models=[StateSpaceModelSettings], blocks=[KalmanStepExercise, TrackerFigure], quantities=QUANTITIES
)
