from torch.mps import is_available as is_available
