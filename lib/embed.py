"""Writes a C++ source file that holds another file's bytes.

usage: embed.py INPUT OUTPUT

For page.css it defines `std::string_view chalkgrad::detail::embedded::page_css()`.
"""

import re
import sys
from pathlib import Path

BYTES_IN_A_LINE = 64


def main(source: Path, target: Path) -> None:
    name = re.sub(r"\W", "_", source.name)
    data = source.read_bytes()
    lines = (data[at : at + BYTES_IN_A_LINE] for at in range(0, len(data), BYTES_IN_A_LINE))
    literal = "\n".join('"' + "".join(f"\\{byte:o}" for byte in line) + '"' for line in lines)
    target.write_text(
        "#include <string_view>\n"
        "namespace chalkgrad::detail::embedded {\n"
        f'std::string_view {name}() {{ return {{""\n{literal}, {len(data)}}}; }}\n'
        "}\n"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
