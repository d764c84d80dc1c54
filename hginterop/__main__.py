import sys

from hginterop.cli import main

sys.exit(main())
