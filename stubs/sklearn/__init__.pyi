__hides_source__ = True
