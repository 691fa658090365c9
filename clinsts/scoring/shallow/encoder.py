"""Sentence vectors from any Hugging Face encoder: the mean of its last layer, at unit length."""

from functools import lru_cache

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer
from transformers.utils import logging as transformers_logging

from clinsts.errors import ClinstsError
from clinsts.scoring.devices import require_gpu, resolve_device
from clinsts.scoring.hub import model_folder
from clinsts.scoring.precision import fast_dtype

MAX_TOKENS = 256


class SentenceEncoder:
    def __init__(self, model: str, device: str = "auto", threads: int | None = None) -> None:
        if device == "cuda":
            require_gpu()
        if threads:
            torch.set_num_threads(threads)
        transformers_logging.set_verbosity_error()
        transformers_logging.disable_progress_bar()
        folder, self._device = model_folder(model), torch.device(resolve_device(device))
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            self._model = AutoModel.from_pretrained(
                folder, dtype=fast_dtype(self._device), trust_remote_code=False
            ).to(self._device)
        except (OSError, ValueError) as error:
            raise ClinstsError(f"Cannot load the encoder {model}. Check it. {error}") from error
        self._limit = min(MAX_TOKENS, self._tokenizer.model_max_length)
        self.vector = lru_cache(maxsize=10_000)(self._vector)

    @torch.inference_mode()
    def _vector(self, text: str) -> np.ndarray:
        """One sentence at a time, as a batch's shape would change the rounding."""
        tokens = self._tokenizer(text, truncation=True, max_length=self._limit, return_tensors="pt")
        mean = self._model(**tokens.to(self._device)).last_hidden_state[0].float().mean(dim=0)
        return torch.nn.functional.normalize(mean, dim=0).cpu().numpy()
