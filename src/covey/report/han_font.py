"""The bundled Chinese font, for machines that have none."""

import io
import re
from base64 import b64encode
from pathlib import Path

HAN_FONT = Path(__file__).parent / "fonts" / "han.ttf"

_HAN = re.compile("[\u3000-\u9fff\uff00-\uffef]")
_MOST = 3000


def embedded_font(text: str) -> str:
    """Return as Base64 a font with only the text's Chinese characters, or "" if it has none."""
    characters = list(dict.fromkeys(_HAN.findall(text)))[:_MOST]
    if not characters:
        return ""
    from fontTools.subset import Subsetter
    from fontTools.ttLib import TTFont

    subsetter, stream = Subsetter(), io.BytesIO()
    subsetter.populate(text="".join(characters))
    with TTFont(HAN_FONT, recalcBBoxes=False, recalcTimestamp=False, lazy=True) as font:
        subsetter.subset(font)
        font.save(stream)
    return b64encode(stream.getvalue()).decode()
