def swap_tensors(t1, t2):
    t1.data, t2.data = t2.clone(), t1.clone()
