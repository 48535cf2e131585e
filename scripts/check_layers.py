"""Checks that each folder of src/ includes only those before it in CMakeLists.txt, and LibTorch only if marked so."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

TORCH_HEADERS = {"ATen", "c10", "torch"}


def find_faults(root: Path) -> Iterator[str]:
    declared = re.findall(
        r"^cognate_(?:layer|plugin)\((\w+)( TORCH)?", (root / "CMakeLists.txt").read_text(), re.MULTILINE
    )
    order = [name for name, _ in declared]
    with_torch = {name for name, torch in declared if torch}
    for path in sorted(path for path in (root / "src").rglob("*") if path.suffix in (".cpp", ".h")):
        shown, layer = path.relative_to(root), path.relative_to(root / "src").parts[0]
        if layer not in order:
            yield f"{shown}: {layer} is not a layer in CMakeLists.txt"
            continue
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if not (found := re.match(r'\s*#\s*include\s*["<]([^/">]+)/', line)):
                continue
            used = found[1]
            if used == ".." or used in order[order.index(layer) + 1 :]:
                yield f"{shown}:{number}: {layer} may not include {used}, which is not before it"
            elif used in TORCH_HEADERS | with_torch and layer not in with_torch:
                yield f"{shown}:{number}: {layer} may not use LibTorch"


if __name__ == "__main__":
    sys.exit("\n".join(find_faults(Path(__file__).resolve().parents[1])) or None)
