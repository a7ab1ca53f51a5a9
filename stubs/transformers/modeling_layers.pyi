from torch import nn

class GradientCheckpointingLayer(nn.Module):
    gradient_checkpointing = False
