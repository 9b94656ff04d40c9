"""Print the browser that would be used, or what to do to get one."""

import sys

from ..errors import WebmemError
from .chromium import find_chromium

try:
    print(find_chromium())
except WebmemError as error:
    sys.exit(str(error))
