"""A suite: a YAML file, with `key=value` overrides, validated."""

import re
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, get_type_hints

import yaml
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, create_model

from ernbench.datasets.annotated import Part
from ernbench.datasets.download import data_folder, is_offline
from ernbench.datasets.planted import parse_mix
from ernbench.records import Budget
from ernbench.support import InputError, key_values, unknown
from ernbench.tables.numbers import class_names
from ernbench.tables.reading import Reading

Protocol = Literal["inductive", "joint"]
FEW_TRIES = 4
_SECONDS = {"": 1, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400}
_BYTES = {"mb": 1e6, "m": 1e6, "gb": 1e9, "g": 1e9}
_TEXT_KEYS = {"data", "out", "shard", "cluster", "published", "reference", "device", "warps"}


def _quantity(units: dict[str, Any], example: str) -> BeforeValidator:
    def parse(value: Any) -> float:
        match = re.fullmatch(r"([\d.]+)\s*([a-z]*)", str(value).lower())
        if not match or match[2] not in units:
            raise InputError(f"write it as in {example}")
        return float(match[1]) * units[match[2]]

    return BeforeValidator(parse)


def _shard(value: Any) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", str(value))
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise InputError("write it as in 3/20, counting from 1")
    return int(match[1]), int(match[2])


def _mix(value: Any) -> str:
    parse_mix(str(value))
    return str(value)


def _listed(value: Any) -> Any:
    return value.split(",") if isinstance(value, str) else value or []


def _budgets(value: Any) -> list[Budget]:
    items = value if isinstance(value, list) else str(value).split(",")
    texts = [str(item).strip() for item in items]
    if not all(re.fullmatch(r"[1-9]\d{0,3}|shipped", text) for text in texts):
        raise InputError("write a number of tries below 10,000, shipped, or several as in 1,4")
    return ["shipped" if text == "shipped" else int(text) for text in dict.fromkeys(texts)]


Columns = str | int | list[str | int] | None
Mix = Annotated[str, BeforeValidator(_mix)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Simulation(_Strict):
    """`n` curves a split. The shape `equation5` is the paper's; the others have true warps."""

    shape: Literal["equation5", "peak", "twin", "wave", "chirp"] = "twin"
    n: int = Field(100, ge=1)
    length: int = Field(128, ge=2)
    warping: float = Field(0.4, ge=0)
    noise: float = Field(0.0, ge=0)


# The reader's options are keys of a data set, but for `unit`, which no report shows.
_READING_KEYS: dict[str, Any] = {
    name: (Columns if kind == tuple[str, ...] else kind | None, None)
    for name, kind in get_type_hints(Reading).items()
    if name != "unit"
}
_ReadingKeys: Any = create_model("_ReadingKeys", __base__=_Strict, **_READING_KEYS)


class Dataset(_ReadingKeys):
    """A data set of the archives, unless it is a file or a simulation."""

    label: Annotated[str, BeforeValidator(lambda label: class_names([label])[0])] | None = None
    file: str | None = None
    test_file: str | None = None
    landmarks: str | None = None  # of the curves of `test_file` if there is one, or else of `file`
    field: str = ""  # data sets of one field weigh as much as one data set
    label_column: str = "label"
    holdout: float | None = Field(default=None, gt=0, lt=1)
    source: str = ""  # where to get the file
    simulate: Simulation | None = None
    sweep: Literal["n", "T"] | None = None

    def reading_options(self) -> dict[str, Any]:
        return self.model_dump(include=set(_READING_KEYS), exclude_none=True)

    def reading(self) -> Reading:
        return Reading.of(**self.reading_options())


class Method(BaseModel):
    """Keys other than these are the method's own options."""

    model_config = ConfigDict(extra="allow")

    method: str | None = None  # where it is not the entry's name
    protocol: Protocol | None = None
    datasets: list[str] | None = None  # run on these alone
    draws: int | None = Field(None, ge=1)  # run on no more than these of the suite's draws
    warps: Path | None = None  # the folder of warps that were made elsewhere


class OutsideOptions(_Strict):
    """How to read warps that were made elsewhere."""

    units: Literal["fractions", "time", "samples", "samples-from-1"] = "fractions"
    inverse: bool = False


class Suite(_Strict):
    name: str
    description: str = ""
    datasets: dict[str, Dataset] = Field(min_length=1)
    methods: dict[str, Method] = Field(min_length=1)
    classes: Literal["one", "all"] = "one"
    classify: bool = False
    budget: Annotated[list[Budget], BeforeValidator(_budgets)] = []
    tune: bool | None = None
    protocol: Protocol = "inductive"
    smoothing: Annotated[float, Field(ge=0)] | Literal["auto"] = 0.0
    planted: Annotated[list[Mix], BeforeValidator(_listed)] = []  # in place of the real curves
    also_planted: Mix | None = None  # beside the real curves
    part: Part = "reported"
    sizes: Annotated[list[Literal["small", "large"]], BeforeValidator(_listed)] = []
    draws: int = Field(1, ge=1, le=1000)
    disguise: bool = False
    seeds: int = Field(1, ge=1, le=1000)
    resamples: int = Field(1, ge=1, le=1000)
    show_training: bool = False
    data: Path = Field(default_factory=data_folder)
    offline: bool = Field(default_factory=is_offline)
    out: Path | None = None
    timeout: Annotated[float, _quantity(_SECONDS, "90s, 5m or 2h"), Field(gt=0)] | None = None
    timing: Annotated[float, _quantity(_SECONDS, "5s"), Field(le=600)] = 0.0
    memory: Annotated[float, _quantity(_BYTES, "500MB or 8GB"), Field(gt=0)] | None = None
    workers: int | None = Field(None, ge=1, le=4096)
    threads: int | None = Field(None, ge=1, le=4096)
    device: str = "cpu"
    cluster: str | None = None
    shard: Annotated[tuple[int, int], BeforeValidator(_shard)] = (1, 1)
    dry_run: bool = False
    published: Path | None = None
    reference: str | None = None
    home: Path = Path()  # the folder of the suite's file, where its other files are looked for

    @property
    def budgets(self) -> list[Budget | None]:
        """None where no budget was asked for: only sweeps are then tried, and each in full."""
        if self.tune is False:
            return [1]
        if self.budget:
            return [*self.budget]
        return [FEW_TRIES] if self.tune else [None]

    @property
    def folder(self) -> Path:
        return (self.out or Path("results", "runs", self.name)).expanduser()


def built_in() -> dict[str, Path]:
    folder = Path(str(files("ernbench_suites")))
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def load_suite(arguments: list[str]) -> Suite:
    """The suite that `suite=` names, narrowed by `methods=` and `datasets=`, then overridden."""
    overrides = key_values(arguments, "suite=ucr")
    chosen = overrides.pop("suite", "quick")
    path = built_in().get(chosen) or Path(chosen).expanduser()
    if not path.is_file():
        raise unknown("suite", chosen, [*built_in(), *map(str, path.parent.glob("*.y*ml"))])
    try:
        config = _merged(path, overrides)
        return Suite.model_validate({"name": path.stem, "home": path.parent, **config})
    except (yaml.YAMLError, OmegaConfBaseException, UnicodeError, AssertionError) as error:
        raise InputError(f"{chosen} or an override is not valid YAML: {error}") from None
    except ValidationError as error:
        raise one_line(error) from None


def _merged(path: Path, overrides: dict[str, str]) -> Any:
    config: Any = OmegaConf.to_container(OmegaConf.create(path.read_text("utf-8-sig")))
    if not isinstance(config, dict):
        raise InputError(f"{path} must be a mapping with the keys datasets and methods.")
    for key in ("methods", "datasets"):
        entries = config[key] = _entries(config.get(key), key)
        if key in overrides:
            names = [name.strip() for name in overrides.pop(key).strip("[]").split(",")]
            config[key] = {name: entries.get(name, {}) for name in names if name}
    for name in list(config["datasets"]):
        if not config["datasets"][name] and Path(name).suffix and Path(name).is_file():
            stem = Path(name).stem
            if stem in config["datasets"]:
                raise InputError(f"Two data sets would be called {stem!r}. Name them in a suite.")
            config["datasets"][stem] = config["datasets"].pop(name) | {"file": name}
    for key, text in overrides.items():
        _override(config, key, text)
    return config


def _override(config: dict[str, Any], key: str, text: str) -> None:
    """An entry's name may hold dots, and a folder's name is never read as a number."""
    section, _, rest = key.partition(".")
    if rest and section in ("methods", "datasets"):
        names = [name for name in config[section] if rest.startswith(f"{name}.")]
        if not names:
            raise unknown(f"entry of {section}", rest.split(".")[0], config[section])
        name = max(names, key=len)
        config = config[section][name]
        key = rest.removeprefix(f"{name}.")
    if key in _TEXT_KEYS:
        config[key] = text
        return
    old = {name: value for name, value in config.items() if name == key.split(".")[0]}
    new: Any = OmegaConf.to_container(
        OmegaConf.merge(old, OmegaConf.from_dotlist([f"{key}={text}"]))
    )
    config.update(new)


def _entries(value: Any, key: str) -> dict[str, dict[str, Any]]:
    """A mapping from names to settings, which may be written as a list."""
    entries: dict[str, dict[str, Any]] = {}
    if not value:
        return entries
    items = value if isinstance(value, list) else [value]
    for item in items:
        pairs = item.items() if isinstance(item, dict) else [(item, None)]
        for name, settings in pairs:
            if str(name) in entries:
                raise InputError(f"{key} lists {name!r} twice. Give each entry its own name.")
            if not isinstance(settings, dict | None):
                raise InputError(f"{key}.{name} must be a mapping of settings, not {settings!r}.")
            entries[str(name)] = dict(settings or {})
    return entries


def one_line(error: ValidationError) -> InputError:
    first = min(error.errors(), key=lambda e: e["type"] != "extra_forbidden")
    where = [str(part) for part in first["loc"] if re.fullmatch(r"[^\[\]]+", str(part))]
    if first["type"] == "extra_forbidden":
        model: Any = {1: Suite, 3: Dataset}.get(len(where), Simulation)
        model = OutsideOptions if error.title == "OutsideOptions" else model
        return unknown("key", where[-1], [*model.model_fields, "suite"])
    if first["type"] == "literal_error":
        return unknown(where[-1], str(first["input"]), re.findall("'(.*?)'", first["msg"]))
    problem = first["msg"].removeprefix("Value error, ")
    return InputError(f"Bad value {first['input']!r} for {'.'.join(where)}: {problem}.")
