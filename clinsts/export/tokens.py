"""Count tokens, as words and marks or as a model does."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.errors import ClinstsError

_TOKEN = r"[\pL\pN]+|[^\pL\pN\s]"
_FILE = "tokenizer.json"


def words_and_marks(texts: pa.Array | pa.ChunkedArray) -> int:
    return pc.sum(pc.count_substring_regex(texts, _TOKEN), min_count=0).as_py()


@cache
def token_counter(tokenizer: str | None) -> Callable[[str], int]:
    """`tokenizer` is a Hugging Face name, a model's folder or its tokenizer.json."""
    if tokenizer is None:
        return lambda text: words_and_marks(pa.array([text]))
    from tokenizers import Tokenizer

    try:
        loaded = Tokenizer.from_file(_tokenizer_file(tokenizer))
    except Exception as error:  # Neither library's errors have a common base.
        raise ClinstsError(
            f"cannot load the tokenizer {tokenizer} ({type(error).__name__}): give the Hugging "
            f"Face name of a model that has a {_FILE}, or a copy of that file"
        ) from error
    loaded.no_truncation()
    loaded.no_padding()
    return lambda text: len(loaded.encode(text, add_special_tokens=False))


def _tokenizer_file(tokenizer: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    path = Path(tokenizer)
    if path.exists() or path.suffix == ".json":
        return str(path / _FILE if path.is_dir() else path)
    cached = try_to_load_from_cache(tokenizer, _FILE)
    return cached if isinstance(cached, str) else hf_hub_download(tokenizer, _FILE)
