// Package client calls the functions of an Inari server, and serves them.
//
// To call one:
//
//	c, err := client.New([]string{"localhost"})
//	…
//	defer c.Close()
//	reach, err := c.Execute(ctx, "reach", "foo.com/blog/1")
//
// To serve one until ctx ends:
//
//	err := c.Serve(ctx, "exclaim", func(_ context.Context, s string) (string, error) {
//		return s + "!", nil
//	})
package client
