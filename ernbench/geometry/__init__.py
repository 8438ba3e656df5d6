"""SRVFs, warps, smoothing and the search for the best warp."""
