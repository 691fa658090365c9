"""Run a cross-encoder on a GPU: bf16, fused attention, and tokenising while it computes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from tokenizers import Encoding

from clinsts.scoring.base import TextPair
from clinsts.scoring.precision import fast_dtype
from clinsts.scoring.pretrained import BERT_LIKE, open_pretrained, skip_unread_tokens
from clinsts.scoring.tokens import Logits, PairTokenizer, token_limit

BATCH_TOKENS = 16384
WIDTH_STEP = 16
PAIRS_TOKENIZED_TOGETHER = 2048

Numbered = tuple[int, Encoding]


class TorchBackend:
    """A pair's own length fixes the shape of its batch, and a short batch is filled up.

    Kernels are chosen by shape, so this keeps a score independent of its neighbours.
    """

    def __init__(self, folder: Path, device: str = "cuda", batch_tokens: int = BATCH_TOKENS):
        self._device, self._batch_tokens = torch.device(device), batch_tokens
        # `transformers` picks SDPA for every architecture that has it.
        model, tokenizer = open_pretrained(folder, dtype=torch.float32)
        skip_unread_tokens(model)
        self._dtype = fast_dtype(self._device)
        # XLNet, for one, mixes in fp32 of its own, so the others are narrowed step by step.
        self._autocast = model.config.model_type not in BERT_LIKE and self._dtype != torch.float32
        self._model = model.to(self._device, None if self._autocast else self._dtype).eval()
        self._names = {*tokenizer("a", "b"), "attention_mask"}
        self._pad_id, self._pads_left = tokenizer.pad_token_id, tokenizer.padding_side == "left"
        limit = token_limit(tokenizer, model.config)
        self._tokenizer = PairTokenizer(tokenizer.backend_tokenizer, limit)

    @torch.inference_mode()
    def logits(self, pairs: Sequence[TextPair]) -> Logits:
        order, outputs, truncated = [], [], np.zeros(len(pairs), dtype=bool)
        for width, batch in self._batches(pairs):
            outputs.append(self._run(width, [encoding for _, encoding in batch]))
            for at, encoding in batch:
                order.append(at)
                truncated[at] = self._tokenizer.is_truncated(pairs[at], encoding)
        values = torch.cat(outputs).float().cpu().numpy()  # The results cross over only once.
        return Logits(values[np.argsort(order)], truncated)

    def _encodings(self, pairs: Sequence[TextPair]) -> Iterator[Encoding]:
        """The next chunk is tokenised, outside the GIL, while this one is consumed."""
        step = PAIRS_TOKENIZED_TOGETHER
        with ThreadPoolExecutor(1) as pool:
            coming = pool.submit(self._tokenizer.encode, pairs[:step], parallel=True)
            for end in range(step, len(pairs) + step, step):
                ready = coming.result()
                coming = pool.submit(self._tokenizer.encode, pairs[end : end + step], parallel=True)
                yield from ready

    def _batches(self, pairs: Sequence[TextPair]) -> Iterator[tuple[int, list[Numbered]]]:
        waiting: dict[int, list[Numbered]] = defaultdict(list)
        for at, encoding in enumerate(self._encodings(pairs)):
            # Always some padding: a batch with none would go to another attention kernel.
            width = (len(encoding) // WIDTH_STEP + 1) * WIDTH_STEP
            waiting[width].append((at, encoding))
            if len(waiting[width]) == self._rows(width):
                yield width, waiting.pop(width)
        yield from waiting.items()

    def _rows(self, width: int) -> int:
        return max(1, self._batch_tokens // width)

    def _run(self, width: int, batch: list[Encoding]) -> torch.Tensor:
        block = np.zeros((3, self._rows(width), width), dtype=np.int64)
        block[0] = self._pad_id
        for row, encoding in enumerate(batch):
            span = slice(-len(encoding), None) if self._pads_left else slice(len(encoding))
            block[:, row, span] = encoding.ids, encoding.type_ids, encoding.attention_mask
        block[:, len(batch) :] = block[:, :1]
        tensors = torch.from_numpy(block).to(self._device, non_blocking=True)
        given = dict(zip(("input_ids", "token_type_ids", "attention_mask"), tensors, strict=True))
        with torch.autocast(self._device.type, self._dtype, enabled=self._autocast):
            return self._model(**{name: given[name] for name in self._names}).logits[: len(batch)]
