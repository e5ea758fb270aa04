"""``python -m corrk`` is the ``corrk`` command, which belongs to the tool."""

from corrk_lab.cli import main

raise SystemExit(main())
