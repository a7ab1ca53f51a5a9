from _checker import unknown

def Draw(im, mode=None):
    """Drawing changes neither the mode nor the size."""
    return unknown("no rule for `ImageDraw.Draw`")
