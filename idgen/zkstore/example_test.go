package zkstore_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/go-zookeeper/zk"

	"github.com/corrid/corrid/idgen/snowflake"
	"github.com/corrid/corrid/idgen/zkstore"
)

// This needs a ZooKeeper in which /ids has been created.
func Example() {
	ctx := context.Background()
	conn, _, err := zk.Connect([]string{"127.0.0.1:2181"}, 10*time.Second)
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()
	g, err := snowflake.New(ctx, snowflake.Twitter(), zkstore.Ephemeral(conn, "/ids"))
	if err != nil {
		fmt.Println(err)
		return
	}
	defer g.Close()
	fmt.Println(g.Next(ctx))
}

// The instance's name is what keeps its number its own, so a setting that was
// left out is refused before ZooKeeper is asked.
func ExamplePersistent() {
	var conn *zk.Conn
	source := zkstore.Persistent(conn, "/ids", os.Getenv("SHOP_INSTANCE_NAME"), "/var/lib/shop/worker.json")
	_, err := snowflake.New(context.Background(), snowflake.Twitter(), source)
	fmt.Println(err)
	// Output: snowflake: zkstore: /ids: the instance needs a name
}
