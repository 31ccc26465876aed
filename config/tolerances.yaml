# How far the mean of a metric may move before `mlcbench compare` names it. One machine repeats a study
# exactly; these allow for the rounding of another processor or BLAS.
default: 0.005
hamming_loss: 0.002
coverage: 0.5       # counted in labels
lost_labels: 0.5
# A network's rounding compounds over its steps and can move the epoch at which it stops. One that both sides
# ran on a CPU with `precision: float32` gets no such factor.
network_factor: 8
