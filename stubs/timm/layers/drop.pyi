def drop_path(x, *args, **kwargs):
    return x

def calculate_drop_path_rates(drop_path_rate, depths, stagewise=False):
    """As numbers rather than a tensor's elements, since each block asks whether its rate is zero."""
    total = depths if isinstance(depths, int) else sum(depths)
    rates = [drop_path_rate * index / max(total - 1, 1) for index in range(total)]
    if not stagewise:
        return rates
    return [rates[sum(depths[:stage]) :][:depth] for stage, depth in enumerate(depths)]
