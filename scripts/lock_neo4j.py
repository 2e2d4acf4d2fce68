"""Write the jar list of a Neo4j version: `python scripts/lock_neo4j.py 5.26.30`. Needs Maven."""

import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path

BROWSER = "org.neo4j.client:neo4j-browser:5.24.0"
TARGET = Path(__file__).parent.parent / "src" / "arborvec" / "server"


def pom(version: str) -> str:
    def dependency(coordinate: str, extra: str = "") -> str:
        group, name, release = coordinate.split(":")
        return (
            f"<dependency><groupId>{group}</groupId><artifactId>{name}</artifactId>"
            f"<version>{release}</version>{extra}</dependency>"
        )

    alone = "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion>"
    return (
        "<project><modelVersion>4.0.0</modelVersion><groupId>lock</groupId>"
        "<artifactId>lock</artifactId><version>1</version><dependencies>"
        f"{dependency(f'org.neo4j:neo4j:{version}')}{dependency(BROWSER, alone + '</exclusions>')}"
        "</dependencies></project>"
    )


def main(version: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(pom(version))
        flags = ["-DincludeScope=runtime", "-DoutputAbsoluteArtifactFilename", "-DoutputFile=list"]
        subprocess.run(["mvn", "-B", "-q", "dependency:list", *flags], cwd=folder, check=True)
        listed = [line for line in Path(folder, "list").read_text().split() if ":jar:" in line]
    lines = []
    for line in listed:
        group, name, _, *classifier, release, _scope, path = line.split(":")
        digest = hashlib.sha256(Path(path).read_bytes()).hexdigest()
        lines.append(f"{':'.join([group, name, release, *classifier])} {digest}\n")
    (TARGET / f"neo4j-{version}.jars").write_text("".join(lines))


if __name__ == "__main__":
    main(sys.argv[1])
