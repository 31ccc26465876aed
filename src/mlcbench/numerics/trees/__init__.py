"""Growing decision trees and scoring rows with them. The three growers are three different algorithms:

exact     tries every cut of a feature on its sorted values. It is the random forest that papers compare with.
extra     tries random cuts on binned values, so it needs neither a sort nor a histogram.
boosted   fits one label's gradients from histograms of binned values, and grows the best leaf first.

Their inner loops share no step. Those that score check their indices, since trees may come from a file.
"""
