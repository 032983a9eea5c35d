module example.com/pottery

go 1.24

require example.com/glaze v1.0.0
