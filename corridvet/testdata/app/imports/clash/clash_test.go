package clash

var correlation = "taken in a test"
