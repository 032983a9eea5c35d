// +groupName=shop.example.com
package v1beta1
