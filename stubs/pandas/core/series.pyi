from pandas import Series as Series
