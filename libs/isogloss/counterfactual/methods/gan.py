"""The networks of CounterfactualGAN, and its two phases of training."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import torch
from torch import nn
from torch.nn import functional as F
from transformers import AutoModel

from isogloss.counterfactual.learning import Learner, batches
from isogloss.counterfactual.resources.tools import Tools
from isogloss.models.batching import pad
from isogloss.models.hub import model_folder

MAX_TOKENS = 48
MAX_PIECES = 4000
BATCH_SIZE = 32
GRU_UNITS = 96
MASKED_SHARE = 0.15
# Reconstruction, realness and imitation; then realness, the surrogate's prediction and the cycle.
FIRST_WEIGHTS, SECOND_WEIGHTS = (20, 1, 2), (1, 8, 1)


class Networks(nn.Module):
    def __init__(self, encoder_name: str, pieces: list[int], classes: int) -> None:
        """The decoder writes `pieces`. Its last choice stands for any other piece, and keeps the one that is there."""
        super().__init__()
        self.encoder = AutoModel.from_pretrained(
            model_folder(encoder_name), dtype=torch.float32, attn_implementation="eager"
        )
        embeddings = self.encoder.get_input_embeddings().requires_grad_(False).weight
        width = embeddings.shape[1]
        self.vectors = nn.Buffer(F.layer_norm(embeddings - embeddings[pieces].mean(0), [width]), persistent=False)
        self.pieces = nn.Buffer(torch.tensor(pieces), persistent=False)
        choices = torch.full([len(embeddings)], len(pieces)).index_put([self.pieces], torch.arange(len(pieces)))
        self.choice_of = nn.Buffer(choices, persistent=False)
        self.decoder = nn.Sequential(nn.Linear(width, width), nn.LayerNorm(width))
        self.other_piece = nn.Linear(width, 1)
        self.reader = nn.GRU(width, GRU_UNITS, 2, batch_first=True)
        # Realness, then the black box's classes.
        self.heads = nn.Linear(GRU_UNITS, 1 + classes)
        self.wishes = nn.Embedding(classes, width)
        layer = nn.TransformerEncoderLayer(width, 2, width, dropout=0, batch_first=True, norm_first=True)
        self.generator = nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)
        self.shift = nn.Linear(width, width)
        nn.init.zeros_(self.shift.weight)

    def encode(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state
        return F.layer_norm(states, states.shape[-1:])

    def decode(self, states: torch.Tensor) -> torch.Tensor:
        query = self.decoder(states)
        known = F.linear(query * (2 / query.shape[-1] ** 0.5), self.vectors[self.pieces])
        return torch.cat([known, 10 * self.other_piece(query)], -1).float()

    def rewrite(self, states: torch.Tensor, mask: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
        conditioned = states + self.wishes(wanted)[:, None]
        return states + self.shift(self.generator(conditioned, src_key_padding_mask=mask == 0))

    def written(self, logits: torch.Tensor, ids: torch.Tensor) -> torch.Tensor:
        """The vectors of the likeliest pieces, with the gradient of the whole distribution.

        The discriminator reads these and not the states, or the generator would sway it without changing a word.
        """
        soft = (logits / 2).softmax(-1)
        blend = soft[..., :-1] @ self.vectors[self.pieces] + soft[..., -1:] * self.vectors[ids]
        return self.vectors[self.chosen(logits.argmax(-1), ids)] + blend - blend.detach()

    def chosen(self, choices: torch.Tensor, ids: torch.Tensor) -> torch.Tensor:
        return torch.where(choices < len(self.pieces), self.pieces[choices.clamp(max=len(self.pieces) - 1)], ids)

    def discriminate(self, vectors: torch.Tensor, mask: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        states = self.reader(vectors.float())[0].masked_fill(mask[..., None] == 0, -1)
        logits = self.heads(states.max(1).values).float()
        return logits[:, 0], logits[:, 1:]

    def discriminator(self) -> list[nn.Parameter]:
        return [*self.reader.parameters(), *self.heads.parameters()]


def train_networks(texts: Sequence[str], labels: list[int], classes: int, tokenizer: Any, tools: Tools) -> Networks:
    """`labels` are the black box's."""
    torch.manual_seed(tools.seed)
    device, steps = tools.hardware.device, tools.settings.gan_steps
    sequences = tokenizer(list(texts), truncation=True, max_length=MAX_TOKENS)["input_ids"]
    counts = Counter(piece for ids in sequences for piece in ids if piece not in tokenizer.all_special_ids)
    pieces = [piece for piece, _ in counts.most_common(MAX_PIECES)]
    networks = Networks(tools.settings.encoder, pieces, classes).to(device)
    networks.encoder.eval()
    targets, lengths = torch.tensor(labels, device=device), list(map(len, sequences))
    data = [
        [
            (*pad([sequences[i] for i in batch], tokenizer.pad_token_id, device), targets[batch])
            for batch in batches(lengths, BATCH_SIZE, steps, 10, tools.seed + phase)
        ]
        for phase in range(2)
    ]
    # Rare classes count as much as common ones, or the surrogate would never predict them.
    weights = len(labels) / classes / targets.bincount(minlength=classes).clamp(min=1)
    _first_phase(networks, data[0], weights, tokenizer.mask_token_id, tools)
    _second_phase(networks, data[1], weights, tools)
    return networks


def _discriminator_losses(
    networks: Networks,
    ids: torch.Tensor,
    fakes: torch.Tensor,
    mask: torch.Tensor,
    labels: torch.Tensor,
    weights: torch.Tensor,
) -> tuple[torch.Tensor, torch.Tensor]:
    realness, classes = networks.discriminate(networks.vectors[torch.cat([ids, fakes])], mask.repeat(2, 1))
    are_real = (torch.arange(len(realness), device=ids.device) < len(ids)).float()
    return F.binary_cross_entropy_with_logits(realness, are_real), F.cross_entropy(classes[: len(ids)], labels, weights)


def _first_phase(networks: Networks, data: list[Any], weights: torch.Tensor, mask_id: int, tools: Tools) -> None:
    decoder = [*networks.decoder.parameters(), *networks.other_piece.parameters()]
    learner = Learner(
        len(data), (networks.encoder.parameters(), 2e-4), (decoder, 4e-3), (networks.discriminator(), 4e-3)
    )
    for ids, mask, labels in data:
        hidden = torch.rand(ids.shape, device=ids.device) < MASKED_SHARE
        with tools.hardware.autocast():
            logits = networks.decode(networks.encode(ids.masked_fill(hidden, mask_id), mask))
        reconstruction = F.cross_entropy(logits[mask.bool()], networks.choice_of[ids][mask.bool()])
        fakes = networks.chosen(logits.argmax(-1), ids)
        losses = (reconstruction, *_discriminator_losses(networks, ids, fakes, mask, labels, weights))
        learner.step(torch.stack([weight * loss for weight, loss in zip(FIRST_WEIGHTS, losses, strict=True)]).sum())


def _second_phase(networks: Networks, data: list[Any], weights: torch.Tensor, tools: Tools) -> None:
    for frozen in (networks.encoder, networks.decoder, networks.other_piece):
        frozen.requires_grad_(False)
    parts = (networks.generator, networks.wishes, networks.shift)
    generating = Learner(len(data), *((part.parameters(), 1e-3) for part in parts))
    discriminating = Learner(len(data), (networks.discriminator(), 1e-3))
    for ids, mask, labels in data:
        wanted = (labels + torch.randint_like(labels, 1, len(weights))) % len(weights)
        with tools.hardware.autocast():
            states = networks.encode(ids, mask)
            rewritten = networks.rewrite(states, mask, wanted)
            logits, back = networks.decode(rewritten), networks.rewrite(rewritten, mask, labels)
            vectors = networks.written(logits, ids)
        realness, classes = networks.discriminate(vectors, mask)
        # The way back alone could hide in the states, so the words on the way count too.
        cycle = F.mse_loss(back[mask.bool()].float(), states[mask.bool()].float())
        cycle = cycle + F.cross_entropy(logits[mask.bool()], networks.choice_of[ids][mask.bool()])
        losses = (F.softplus(-realness).mean(), F.cross_entropy(classes, wanted), cycle)
        generating.step(torch.stack([weight * loss for weight, loss in zip(SECOND_WEIGHTS, losses, strict=True)]).sum())
        fakes = networks.chosen(logits.argmax(-1), ids)
        realness_loss, imitation = _discriminator_losses(networks, ids, fakes, mask, labels, weights)
        discriminating.step(FIRST_WEIGHTS[1] * realness_loss + FIRST_WEIGHTS[2] * imitation)
