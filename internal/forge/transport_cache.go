package forge

import (
	"bytes"
	"container/list"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
)

const (
	maxCacheBytes = 16 << 20
	// keptOverhead stands for a reply's key and headers, so that many empty replies are bounded too.
	keptOverhead = 2 << 10
)

// replyCache keeps the replies that were last used, for each token apart. None is used without asking its server.
type replyCache struct {
	mu    sync.Mutex
	byKey map[string]*list.Element
	order list.List // of *keptReply, the last used first
	bytes int
}

type keptReply struct {
	key    string
	header http.Header
	body   []byte
}

func cacheKey(req *http.Request) string {
	return asker(req) + " " + req.URL.RequestURI() + " " + req.Header.Get("Accept")
}

func (c *replyCache) get(req *http.Request) *keptReply {
	c.mu.Lock()
	defer c.mu.Unlock()
	element := c.byKey[cacheKey(req)]
	if element == nil {
		return nil
	}
	c.order.MoveToFront(element)
	return element.Value.(*keptReply)
}

func (c *replyCache) put(req *http.Request, header http.Header, body []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	key := cacheKey(req)
	if old := c.byKey[key]; old != nil {
		c.drop(old)
	}
	if header.Get("Etag") == "" || len(body) > maxCacheBytes/4 || mayGrowUnseen(req, header, body) {
		return
	}
	if c.byKey == nil {
		c.byKey = map[string]*list.Element{}
	}
	c.byKey[key] = c.order.PushFront(&keptReply{key, header.Clone(), body})
	for c.bytes += len(body) + keptOverhead; c.bytes > maxCacheBytes; {
		c.drop(c.order.Back())
	}
}

// mayGrowUnseen reports whether a reply is a last page that is full. Its ETag stays the same when the next page
// begins, and a 304 need not link that.
func mayGrowUnseen(req *http.Request, header http.Header, body []byte) bool {
	size, err := strconv.Atoi(req.URL.Query().Get("per_page"))
	if err != nil || strings.Contains(header.Get("Link"), `rel="next"`) {
		return false
	}
	var items []json.RawMessage
	return json.Unmarshal(body, &items) == nil && len(items) >= size
}

func (c *replyCache) drop(element *list.Element) {
	kept := c.order.Remove(element).(*keptReply)
	delete(c.byKey, kept.key)
	c.bytes -= len(kept.body) + keptOverhead
}

// restore turns a 304 into the reply that it confirms. The 304's own headers are the newer.
func (k *keptReply) restore(resp *http.Response) {
	header := k.header.Clone()
	for name, values := range resp.Header {
		if name != "Content-Length" && name != "Content-Type" {
			header[name] = values
		}
	}
	resp.StatusCode, resp.Status, resp.Header = http.StatusOK, "200 OK", header
	resp.Body, resp.ContentLength = io.NopCloser(bytes.NewReader(k.body)), int64(len(k.body))
}
