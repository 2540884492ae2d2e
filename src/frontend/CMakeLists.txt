heddle_layer(reading region)
