import torch
from _checker import unknown_size

def is_available():
    return True

def current_accelerator(check_available=False):
    return torch.device(current_device_index())

def current_device_index():
    return unknown_size()

current_device_idx = current_device_index
