from ._univariate import Beta as Beta
