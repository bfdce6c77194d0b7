"""Parity-check codes and their decoders."""

from ...models.code import CodeModelSettings
from ...models.links.ldpc import LdpcLinkSettings
from ..base import Topic
from .exercises.codewords import PeelingExercise, StoppingSetExercise, SyndromeExercise
from .exercises.llrs import BitLlrExercise, ChannelLlrExercise, CheckMessageExercise
from .figures.image_decoding import PictureFigure
from .figures.tanner import TannerFigure
from .quantities import QUANTITIES

TOPIC = Topic(
    models=[CodeModelSettings],
    links=[LdpcLinkSettings],
    blocks=[
        SyndromeExercise,
        PeelingExercise,
        StoppingSetExercise,
        CheckMessageExercise,
        BitLlrExercise,
        ChannelLlrExercise,
        PictureFigure,
        TannerFigure,
    ],
    quantities=QUANTITIES,
)
