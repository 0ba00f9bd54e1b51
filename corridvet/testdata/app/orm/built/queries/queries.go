package queries

import "gorm.io/gorm"

var DB, Open *gorm.DB

func Get() *gorm.DB    { return DB }
func Orders() *gorm.DB { return DB.Table("orders") }
