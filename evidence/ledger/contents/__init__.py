"""Effects, studies and single results, as they are listed, described and explained."""
