"""Vega-Lite charts as pictures that need no script and no network."""

import base64
import logging
from typing import Any

log = logging.getLogger(__name__)

_WIDTH = 560
_STYLE = {
    "font": "Helvetica, Arial, sans-serif",
    "view": {"stroke": None},
    "axis": {"labelFontSize": 12, "titleFontSize": 12, "gridColor": "#eceef1"},
}


def chart_image(chart: dict[str, Any] | None) -> str | None:
    """A data URI for an `img`, in which nothing can run. None if it cannot be drawn."""
    if not chart:
        return None
    # Starts a JavaScript engine, which only reports need.
    import vl_convert

    if not isinstance(chart.get("width"), int):
        chart = {**chart, "width": _WIDTH}
    try:
        svg = vl_convert.vegalite_to_svg(chart, config=_STYLE, allowed_base_urls=[])
    except ValueError as error:
        log.warning("A chart was left out of the report: %s", str(error).splitlines()[0])
        return None
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
