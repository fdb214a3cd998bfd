"""`python -m shoal` runs the `shoal` command that is bundled with this package."""

import os
import sys

from shoal.native import find_native_file

os.execv(find_native_file("bin/shoal"), ["shoal", *sys.argv[1:]])
