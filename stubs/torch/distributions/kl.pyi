def kl_divergence(p, q):
    return p._divergence(q)
