"""The `lattice-tutor` command. It imports nothing heavy, so that --help answers at once."""

import argparse
import os
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lessons.typed_numbers import parse_number, parse_numbers
from lessons.typed_stencils import EXAMPLE

Parser = argparse.ArgumentParser
Choices = Mapping[str, tuple[str, Callable[[Parser], None]]]  # By name: the purpose, and what adds the options.

INTERRUPTED = 130


def whole_number(text: str) -> int:
    try:
        return int(parse_number(text, whole=True))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number in plain digits") from None


def port_number(text: str) -> int:
    try:
        return whole_number(text)
    except argparse.ArgumentTypeError as problem:
        raise argparse.ArgumentTypeError(f"{problem}; check the flag, or the variable PORT") from None


def number(text: str) -> float:
    try:
        return parse_number(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number in plain digits") from None


def number_list(text: str) -> list[float]:
    try:
        return parse_numbers(text)
    except ValueError as problem:
        raise argparse.ArgumentTypeError(str(problem)) from None


def build_parser() -> Parser:
    parser = Parser(prog="lattice-tutor", description="With no command, serves the tutor.")
    parser.add_argument("--version", action="version", version=version("lattice-tutor"))
    commands = {
        "serve": ("serve the tutor", _serve),
        "new": ("write a small course of your own, to edit and serve", _new),
        "sir": ("estimate information rates", _sir),
        "figures": ("write figures 3 to 6 of Shental et al. as PNG and CSV", _figures),
        "calibrate": ("fit J and h to masks", _calibrate),
        "export": ("write a part of a course to a file", _export),
    }
    _add_choices(parser, "command", commands, required=False)
    return parser


def _add_choices(parser: Parser, key: str, choices: Choices, required: bool) -> None:
    subparsers = parser.add_subparsers(dest=key, metavar=key.upper(), required=required)
    for name, (purpose, add_options) in choices.items():
        add_options(subparsers.add_parser(name, help=purpose, description=purpose))


def _serve(parser: Parser) -> None:
    _add_course(parser)
    parser.add_argument(
        "--port",
        type=port_number,
        default=os.environ.get("PORT") or "5006",
        help="default: the variable PORT, or 5006; 0 picks a free one",
    )
    parser.add_argument("--address", default="127.0.0.1", help="default: this computer only; 0.0.0.0 for all")
    parser.add_argument("--prefix", default="", help="a path to serve under, such as /course/tutor")
    parser.add_argument(
        "--allow-websocket-origin",
        action="append",
        default=os.environ.get("LATTICE_TUTOR_HOST", "").replace(",", " ").split(),
        metavar="HOST[:PORT]",
        help="the name under which students open the tutor, on any port unless one is given; "
        "may be repeated (or set LATTICE_TUTOR_HOST)",
    )
    parser.add_argument(
        "--num-procs", type=whole_number, default=1, help="server processes; default: 1, the most on Windows"
    )
    for flag, name, meaning in (
        ("--basic-auth", "PANEL_BASIC_AUTH", "ask for a login: one password, or a JSON file of names and passwords"),
        ("--cookie-secret", "PANEL_COOKIE_SECRET", "keeps logins valid across restarts and replicas"),
    ):
        parser.add_argument(flag, default=os.environ.get(name), help=f"{meaning} (or set {name})")
    parser.add_argument(
        "--url-file", type=Path, metavar="FILE", help="once ready, write the tutor's local address here"
    )


def _new(parser: Parser) -> None:
    parser.add_argument("directory", metavar="DIR", type=Path, help="a new or empty folder")


def _sir(parser: Parser) -> None:
    several: dict[str, Any] = {"type": number_list, "nargs": "+", "action": "extend"}
    mixing = parser.add_argument_group("the channel", "a topology with alpha, or else a stencil")
    mixing.add_argument("--topology", help="hex (the default) or isi")
    mixing.add_argument("--alpha", **several, help="one or more values; interference; default: 0.5")
    mixing.add_argument(
        "--stencil",
        metavar="ROWS",
        help=f'up to 3×3 weights in quotes, as "{EXAMPLE}"; the centre is the middle of three, or the first of two',
    )
    mixing.add_argument("--snr-db", **several, help="one or more values; default: 0")
    sending = parser.add_argument_group("the input", "users, or an alphabet, or an Ising field")
    sending.add_argument("--users", type=whole_number, help="users per cell, 1 to 3; default: 1")
    sending.add_argument("--alphabet", nargs="+", metavar="POINT", help="two to four points, real or complex")
    sending.add_argument("--probabilities", nargs="+", metavar="P", help="one for each point; default: all equal")
    sending.add_argument("--coupling", **several, metavar="J", help="one or more values, -1 to 1; default: 0")
    sending.add_argument("--field", type=number, metavar="H", help="default: 0")
    parser.add_argument("--size", type=whole_number, default=30, help="side of the lattice; default: 30")
    parser.add_argument("--edge-corrected", action="store_true", help="give the rate of the infinite plane")
    _add_draws(parser, 1000, "1000")
    _add_json(parser)


def _figures(parser: Parser) -> None:
    parser.add_argument("directory", metavar="DIR", type=Path)
    _add_draws(parser, None, "the paper's 500 and 1000")


def _calibrate(parser: Parser) -> None:
    formats = ".npy, .npz, .mat, HDF5, .xlsx, an image, text, or a zip of them"
    parser.add_argument("files", metavar="FILE", type=Path, nargs="+", help=formats)
    _add_json(parser)


def _export(parser: Parser) -> None:
    kinds = {"figure": ("write one figure of a lesson as GIF, SVG, PDF, PNG or CSV", _export_figure)}
    _add_choices(parser, "kind", kinds, required=True)


def _export_figure(parser: Parser) -> None:
    parser.add_argument("link", metavar="LINK", help='a lesson and its settings, as "cleaning?J=0.9", or a whole link')
    parser.add_argument("name", metavar="FIGURE", help="such as belief; a wrong name lists the lesson's figures")
    parser.add_argument("--output", type=Path, required=True, metavar="FILE", help="its suffix chooses the format")
    parser.add_argument("--frame", type=whole_number, help="counted from 0; default: the link's, or else the last")
    parser.add_argument("--title", help='default: that on the page; "" for none')
    parser.add_argument("--width", type=number, metavar="INCHES", help="default: 5.6 for a chart, or else 4")
    parser.add_argument("--dpi", type=number, help="default: 150 for a GIF, or else 300")
    _add_course(parser)


def _add_course(parser: Parser) -> None:
    parser.add_argument(
        "--course",
        type=Path,
        metavar="DIR",
        default=os.environ.get("LATTICE_TUTOR_COURSE") or None,
        help="the folder of a course of your own (or set LATTICE_TUTOR_COURSE)",
    )


def _add_draws(parser: Parser, realisations: int | None, in_words: str) -> None:
    parser.add_argument("--realisations", type=whole_number, default=realisations, help=f"default: {in_words}")
    parser.add_argument("--seed", type=whole_number, default=1, help="default: 1")


def _add_json(parser: Parser) -> None:
    parser.add_argument("--json", dest="as_json", action="store_true", help="print JSON")


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if not words or (words[0].startswith("--") and words[0] not in ("--help", "--version")):
        words.insert(0, "serve")
    # Without the space, argparse would take a list such as -10,0,8, or the number -j, for an option.
    words = [f" {word}" if re.match(r"-([\d.√]|sqrt|[ij]\b)", word) else word for word in words]
    options = vars(build_parser().parse_args(words))
    command = options.pop("command")
    # The kernels already use every core; a BLAS thread pool would only compete with them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        import_module(f"app.commands.{command}").run(**options)
    except (ValueError, OSError) as problem:
        print(f"lattice-tutor {command}: {problem}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return INTERRUPTED
    return 0
