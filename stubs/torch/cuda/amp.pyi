from torch import autocast as autocast
