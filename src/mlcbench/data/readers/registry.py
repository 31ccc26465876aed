"""The formats that can be read, and the `module:function` behind each."""

READERS = {
    "arff": "data.readers.arff:read_arff",
    "matlab": "data.readers.matlab:read_matlab",
    "libsvm": "data.readers.libsvm:read_libsvm",
    "table": "data.readers.table.reader:read_table",
    "labelled_lines": "data.readers.labelled_lines:read_labelled_lines",
    "rcv1_subset": "data.readers.rcv1_subsets:read_rcv1_subset",
    "aapd": "data.readers.aapd:read_aapd",
    "reuters": "data.readers.reuters:read_reuters",
    "goemotions": "data.readers.goemotions:read_goemotions",
    "synthetic_text": "data.readers.synthetic_text:read_synthetic_text",
    "two_views": "data.readers.two_views:read_two_views",
    "wikipedia": "data.readers.wikipedia:read_wikipedia",
    "nuswide": "data.readers.nuswide:read_nuswide",
    "digits_views": "data.readers.digits_views:read_digits_views",
    "msrc": "data.readers.image_sets:read_msrc",
    "sun": "data.readers.image_sets:read_sun",
    "memory": "data.readers.memory:read_memory",
}

# The class that declares a format's options. Its reader takes (files, options); any other just (files).
OPTIONS = {
    "arff": "data.readers.options:ArffOptions",
    "matlab": "data.readers.options:MatlabOptions",
    "libsvm": "data.readers.options:LibsvmOptions",
    "synthetic_text": "data.readers.options:SyntheticTextOptions",
    "rcv1_subset": "data.readers.options:Rcv1SubsetOptions",
    "nuswide": "data.readers.options:NuswideOptions",
    "memory": "data.readers.options:MemoryOptions",
    "table": "data.readers.table.options:TableOptions",
    "two_views": "data.readers.table.options:TwoViewsOptions",
}
