"""The fast pages, for `panel serve app/live.py --plugins app.plugin`. LATTICE_TUTOR_COURSE names a course's folder."""

import os

import lessons
from app.server.routes import routes
from app.server.warming import warm_up
from lessons.kit.loading.mistakes import Mistakes

try:
    COURSE = lessons.course(os.environ.get("LATTICE_TUTOR_COURSE") or None)
except Mistakes as mistakes:
    raise SystemExit(str(mistakes)) from None

ROUTES = routes(COURSE)

warm_up(COURSE)
