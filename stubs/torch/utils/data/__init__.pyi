from _checker import (
    batch_up_to,
    collated,
    each_below,
    is_constant,
    is_known,
    passes_over,
    some_integer,
    summarised,
    surely,
    sweeps,
    unknown,
    unknown_size,
)

class Dataset:
    def __add__(self, other):
        return ConcatDataset([self, other])

class IterableDataset(Dataset): ...

def _any_item(dataset, is_each=True):
    """Labels keep their range only if each item may be read. A filter may have left some classes out."""
    if surely(hasattr(dataset, "__getitems__")):
        return unknown("the items of a dataset that fetches whole batches")
    return dataset[each_below(len(dataset)) if is_each else some_integer(0, len(dataset))]

class ConcatDataset(Dataset):
    def __init__(self, datasets):
        self.datasets = list(datasets)
    def __len__(self):
        return sum(len(dataset) for dataset in self.datasets)
    def __getitem__(self, index):
        return [_any_item(dataset, False) for dataset in self.datasets][unknown_size()]

class TensorDataset(Dataset):
    def __init__(self, *tensors):
        self.tensors = tensors
        for tensor in tensors:
            assert len(tensor) == len(tensors[0]), f"takes tensors of one length, but gets {tensors[0]} and {tensor}"
    def __len__(self):
        return len(self.tensors[0])
    def __getitem__(self, index):
        return tuple(tensor[index] for tensor in self.tensors)

class Subset(Dataset):
    _drawn = None
    def __init__(self, dataset, indices):
        self.dataset, self.indices = dataset, indices
    def __len__(self):
        return len(self.indices)
    def __getitem__(self, index):
        return _any_item(self.dataset, sweeps(index, len(self)) and self._has_each_class()) if isinstance(index, int) else unknown()
    def _has_each_class(self):
        """A random part is taken to, and so is a long enough stretch of a dataset that is published shuffled."""
        least = getattr(self.dataset, "_mixed_within", None)
        is_long = is_constant(least) and least is not None and surely(isinstance(self.indices, range) and len(self) >= least)
        return is_long or surely(self.indices is self._drawn)

def random_split(dataset, lengths, generator=None):
    if is_constant(len(dataset)) and surely(all(is_constant(length) for length in lengths) and sum(lengths) <= 1):
        whole = [int(len(dataset) * share) for share in lengths]
        lengths = [size + (position < len(dataset) - sum(whole)) for position, size in enumerate(whole)]
    sizes = [length if isinstance(length, int) else unknown_size() for length in lengths]
    if surely(all(is_constant(size) for size in sizes)):
        assert sum(sizes) == len(dataset), f"splits off {sum(sizes)} items, but the dataset has {len(dataset)}"
    parts = [Subset(dataset, summarised(unknown_size(), size)) for size in sizes]
    for part in parts:
        part._drawn = part.indices
    return parts

def default_collate(batch):
    return collated(batch[each_below(len(batch))], len(batch))

class DataLoader:
    def __init__(self, dataset, batch_size=1, shuffle=None, sampler=None, batch_sampler=None, num_workers=0, collate_fn=None, pin_memory=False, drop_last=False, *args, **kwargs):
        self.dataset, self.batch_size, self.collate_fn, self.drop_last = dataset, batch_size, collate_fn, drop_last
        self.sampler, self.batch_sampler = unknown(), unknown()
        self._reads_all, self._is_batched = sampler is None, batch_sampler is None
    def _count(self):
        return len(self.dataset) if self._reads_all and not isinstance(self.dataset, IterableDataset) else unknown_size()
    def _item(self):
        if is_known(self.dataset) and isinstance(self.dataset, IterableDataset):
            return list(self.dataset)[unknown_size()]
        return _any_item(self.dataset) if self._reads_all and self._is_batched else self.dataset[unknown_size()]
    def _batch(self, size):
        if self.collate_fn is None:
            return collated(self._item(), size)
        return self.collate_fn(summarised(self._item(), size))
    def __len__(self):
        if not self._is_batched or not isinstance(self.batch_size, int):
            return unknown_size()
        return (self._count() + (0 if self.drop_last else self.batch_size - 1)) // self.batch_size
    def __iter__(self):
        count, size = self._count(), self.batch_size
        if size is None or passes_over(self, "_get_iterator"):
            return unknown()
        if not self._is_batched:
            return summarised(self._batch(unknown_size()), unknown_size())
        if not is_constant(count) or not is_constant(size) or not is_constant(self.drop_last):
            if self.drop_last is True:
                return summarised(self._batch(size), unknown_size())
            first = summarised(self._batch(batch_up_to(self, size)), unknown_size()) if is_constant(size) else []
            return first + summarised(self._batch(unknown_size()), unknown_size())
        full = summarised(self._batch(size), count // size) if count >= size else []
        return full if self.drop_last or count % size == 0 else [*full, self._batch(count % size)]
