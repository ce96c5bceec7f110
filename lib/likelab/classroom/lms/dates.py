"""Times as an LMS writes them."""

import re
from datetime import datetime

from dateutil import parser


def written_time(text: str) -> datetime | None:
    try:
        return parser.parse(re.sub(r"\b(\d{1,2})(\d\d)(\s?[AP]M)?$", r"\1:\2\3", text))
    except ValueError:
        return None
