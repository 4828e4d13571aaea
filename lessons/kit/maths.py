"""LaTeX as MathML, made on the server so that the page needs no script to show it."""

import re
from collections.abc import Mapping
from typing import Any
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element

NUMBER = re.compile(r"\{\{(\w+)\}\}")
FUNCTION = re.compile(r"<m[io]>(ln|log|exp|tanh|atanh|sinh|cos|Re|sigmoid)</m[io]>")
TIGHT = re.compile(r"<mo[^>]*>(&#x0002F;|&#x0007C;)</mo>")
SIGN = re.compile(r"(>&#x000(?:3D|28|2C|5B);</mo>)<mo>(&#x02212;|&#x0002B;|&#x000B1;)</mo>")
WRAPPED_SUM = re.compile(r"(</math><math[^>]*><mrow><mo)(?=>&#x0002B;)")


def typeset(latex: str, options: Mapping[str, Any]) -> str:
    r"""On a narrow screen a displayed formula wraps at `\qquad`, and if it must at `\\`."""
    if not options["display_mode"]:
        return _mathml(latex, "<math>")
    formulas = [
        "".join(_mathml(piece, '<math displaystyle="true">') for piece in formula.split("\\\\"))
        for formula in latex.split(r"\qquad")
    ]
    html = "".join(f"<span>{formula}</span>" for formula in formulas)
    return WRAPPED_SUM.sub(r'\1 form="infix" lspace="0"', html)


def _mathml(latex: str, opening_tag: str) -> str:
    tree = convert_to_element(NUMBER.sub(r"\\text{NUMBER}", latex).strip(), display="block")
    # The converter's own `convert` would unescape all text, and not only the character codes that it wrote.
    mathml = re.sub(r"&amp;(?=#x[0-9A-F]+;)", "&", tostring(tree, encoding="unicode"))
    for name in NUMBER.findall(latex):
        mathml = mathml.replace("<mtext>NUMBER</mtext>", "<mn>{{" + name + "}}</mn>", 1)
    # MathML would space each of these as a binary operator.
    mathml = FUNCTION.sub(r'<mo lspace="0.12em" rspace="0.12em">\1</mo>', mathml)
    mathml = TIGHT.sub(r'<mo lspace="0" rspace="0" stretchy="false">\1</mo>', mathml)
    mathml = SIGN.sub(r'\1<mo form="prefix">\2</mo>', mathml)
    return re.sub(r"^<math[^>]*>", opening_tag, mathml)
